add_tool(cjmap)
