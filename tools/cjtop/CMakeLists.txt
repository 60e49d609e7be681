add_tool(cjtop)
