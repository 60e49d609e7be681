add_tool(cjstack)
