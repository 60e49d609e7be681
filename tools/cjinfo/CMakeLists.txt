add_tool(cjinfo)
