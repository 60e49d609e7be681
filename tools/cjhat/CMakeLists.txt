add_tool(cjhat)
