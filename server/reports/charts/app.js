// The App's side of the MCP Apps protocol, version 2026-01-26.
{
  const place = document.querySelector("main");
  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

  const adopt = (context = {}) => {
    if (context.theme) document.documentElement.style.colorScheme = context.theme;
    for (const [name, value] of Object.entries(context.styles?.variables ?? {})) {
      document.documentElement.style.setProperty(name, value ?? "");
    }
  };

  const notifications = {
    "ui/notifications/host-context-changed": adopt,
    // With nothing to draw it stays empty, since the text of the result is whole.
    "ui/notifications/tool-result": ({ structuredContent: report }) =>
      report?.chart ? drawReport(place, report) : place.replaceChildren(),
  };

  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    if (data.id === "initialize" && data.result) {
      adopt(data.result.hostContext);
      send({ method: "ui/notifications/initialized", params: {} });
      new ResizeObserver(() => {
        const height = Math.ceil(document.body.getBoundingClientRect().height);
        send({ method: "ui/notifications/size-changed", params: { height } });
      }).observe(document.body);
    } else if (data.method && data.id !== undefined) {
      const isKnown = ["ping", "ui/resource-teardown"].includes(data.method);
      send({ id: data.id, ...(isKnown ? { result: {} } : { error: { code: -32601, message: "Unknown method" } }) });
    } else {
      notifications[data.method]?.(data.params);
    }
  });

  const appInfo = { name: "storehand", version: document.body.dataset.version };
  send({ id: "initialize", method: "ui/initialize", params: { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" } });
}
