reads: true
probe: sql -c "select roleid::regrole::text, member::regrole::text from pg_auth_members where member::regrole::text like 'm\_%' order by 1, 2"
cases:
  - name: grants
    given: sql -c 'create role m_a; create role m_b; create role g_a; create role g_b; create role g_c; grant g_a to m_a'
    args: {groups: [g_a, g_b], target_roles: [m_a, m_b], login_db: postgres}
  - name: revokes
    args: {group: g_b, user: m_b, state: absent, login_db: postgres}
  - name: leaves exactly these
    args: {groups: [g_a, g_c], target_roles: m_a, state: exact, login_db: postgres}
  - name: fails for an unknown role
    args: {groups: [g_a, nothing], target_roles: m_a, login_db: postgres}
  - name: may pass over an unknown role
    args: {groups: [g_b, nothing], target_roles: m_b, fail_on_role: false, login_db: postgres}
