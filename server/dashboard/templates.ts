export const TEMPLATES: Readonly<Record<string, string>> = {
  layout: `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Towline</title>
<link rel="stylesheet" href="/styles.css">
<header>
  <h1><a href="/">Towline</a></h1>
  {% if operator %}
  <form method="post" action="/logout"><input type="hidden" name="csrf" value="{{ csrf }}">{{ operator }} <button>Sign out</button></form>
  {% endif %}
</header>
<main>{% block main %}{% endblock %}</main>
</html>`,

  error: `{% extends "layout" %}{% block main %}
<p class="failed" role="alert">{{ error }}</p><p>{{ hint }}</p><p><a href="/">Back</a></p>
{% endblock %}`,

  login: `{% extends "layout" %}{% block main %}
<form method="post" action="/login">
  {% if code %}<input type="hidden" name="code" value="{{ code }}">
  {% else %}<label>Operator token <input type="password" name="token" required autofocus></label>{% endif %}
  <button>Sign in</button>
</form>
{% if not code %}<p>Or run <code>towline login --browser</code> for a link that signs you in.</p>{% endif %}
{% endblock %}`,

  fleet: `{% extends "layout" %}{% block main %}
<p>{% for status, count in counts %}{% if count %}<a class="{{ status }}" href="/?filter=status%3D{{ status }}">{{ count }} {{ status }}</a> {% endif %}{% endfor %}</p>
{% if rollout %}<p>Revision <code>{{ rollout.revision }}</code> by {{ rollout.by }}: {{ rollout.state }} {{ rollout.reason }}</p>{% endif %}
<form><label>Filter <input name="filter" value="{{ filter }}" size="40"></label></form>
{% if total %}
<table>
  <tr><th>Host<th>Status<th>Revision<th>Last seen<th>ok<th>changed<th>failed</tr>
  {% for host in hosts %}
  <tr><td>{{ host.host }}<td class="{{ host.status }}">{{ host.status }}<td><code>{{ host.revision }}</code><td>{{ host.last_seen }}
  <td>{{ host.recap.ok }}<td>{{ host.recap.changed }}<td>{{ host.recap.failed }}</tr>
  {% endfor %}
</table>
{% if total > hosts.length %}<p>These are the first {{ hosts.length }} of {{ total }}.</p>{% endif %}
{% else %}<p>No hosts. To add one, run <code>towline token HOST</code> here and <code>towline agent join STRING</code> there.</p>{% endif %}
{% endblock %}`,
};

export const STYLES = `
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
body { max-width: 70rem; margin: auto; padding: 0 1rem; }
header { display: flex; justify-content: space-between; align-items: baseline; }
table { width: 100%; margin-top: 1rem; border-collapse: collapse; }
th, td { padding: 0.3rem 0.6rem; border-bottom: 1px solid #8884; text-align: left; }
.converged { color: #2a9d4a; }
.changed, .drifted { color: #b8860b; }
.failed, .silent { color: #d9483b; }
`;
