add_tool(cjcmd)
