// Package e2e tests tapgate as processes: the runtime, "tapgate mcp" and the
// console, with a real adb server, terminal, MCP client and database around
// them. It holds only tests, which run on Linux.
package e2e
