<%@ page session="false" %>
<% int size = Integer.parseInt(request.getParameter("n")) % 20; %>
<h1>Order ${param.n * 2}</h1>
<% for (int i = 0; i < size; i++) { %><td><%= i * size %></td><% } %>
