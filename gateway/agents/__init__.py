"""The MCP server. Each tool runs a fixed GraphQL operation, so it has the API's scope, roles and limits."""
