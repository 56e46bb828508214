#!/bin/sh
# Installs the MCP conformance suite, Inspector and the protocol's schemas into .tools/mcp, for the tests.
# To change a version, edit scripts/mcp-tools/package.json and run `npm install --package-lock-only` there.
set -eu
cd "$(dirname "$0")/.."

wanted=$(cat scripts/mcp-tools/* | cksum)
[ "$(cat .tools/mcp/installed 2>/dev/null)" != "$wanted" ] || exit 0

echo "Installing the MCP test tools into .tools/mcp"
rm -rf .tools/mcp
mkdir -p .tools
cp -R scripts/mcp-tools .tools/mcp
cd .tools/mcp
npm ci --loglevel=error
node_modules/.bin/node extract-schemas.mjs
echo "$wanted" >installed
