add_tool(cjstat)
