add_tool(cjps)
