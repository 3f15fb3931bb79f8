// A page that nobody sees asks for nothing, so tabs left open put no load on the server.
const refresh = () => document.hidden || document.body.dispatchEvent(new Event('refresh'));
setInterval(refresh, 3000);
document.addEventListener('visibilitychange', refresh);

document.addEventListener('htmx:finally:request', ({ detail }) => {
  document.getElementById('stale').hidden = detail.ctx.response?.status < 500;
});
