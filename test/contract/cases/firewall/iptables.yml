given: |
  for tool in iptables ip6tables; do for table in filter nat mangle; do $tool -t $table -F; $tool -t $table -X; done; done
  iptables -P FORWARD ACCEPT; iptables -N OLD; iptables -A INPUT -p tcp --dport 22 -j ACCEPT
probe: iptables -S; iptables -t nat -S; iptables -t mangle -S; ip6tables -S
cases:
  - {
      name: appends,
      args: { chain: INPUT, protocol: tcp, destination_port: 80, source: "!10.0.0.0/8", jump: DROP, comment: no web },
    }
  - { name: finds it, args: { chain: INPUT, protocol: tcp, destination_port: 22, jump: ACCEPT, wait: 2 } }
  - {
      name: inserts,
      args:
        { chain: INPUT, action: insert, rule_num: 1, ctstate: "ESTABLISHED,RELATED", in_interface: lo, jump: ACCEPT },
    }
  - { name: removes, args: { chain: INPUT, protocol: tcp, destination_port: 22, jump: ACCEPT, state: absent } }
  - name: many matches
    args:
      {
        chain: INPUT,
        protocol: tcp,
        destination_ports: [80, "8000:8010"],
        syn: match,
        src_range: 10.0.0.1-10.0.0.9,
        limit: 2/second,
        limit_burst: 5,
        reject_with: tcp-reset,
      }
  - {
      name: flags,
      args:
        {
          chain: OUTPUT,
          protocol: tcp,
          tcp_flags: { flags: [ALL], flags_set: [ACK, RST] },
          uid_owner: "!0",
          goto: OLD,
        },
    }
  - { name: logs, args: { chain: INPUT, log_prefix: "seen: ", log_level: info, jump: LOG, match: state, ctstate: NEW } }
  - {
      name: redirects,
      args:
        {
          table: nat,
          chain: PREROUTING,
          protocol: tcp,
          match: tcp,
          destination_port: 80,
          jump: REDIRECT,
          to_ports: 8080,
        },
    }
  - { name: marks, args: { table: mangle, chain: OUTPUT, set_dscp_mark: 8, jump: DSCP } }
  - {
      name: version 6,
      args: { chain: INPUT, ip_version: ipv6, protocol: ipv6-icmp, icmp_type: echo-request, jump: ACCEPT },
    }
  - { name: both versions, args: { chain: INPUT, ip_version: both, protocol: udp, source_port: 53, jump: ACCEPT } }
  - { name: a policy, args: { chain: FORWARD, policy: DROP } }
  - { name: flushes, args: { chain: INPUT, flush: true } }
  - { name: a new chain, args: { chain: NEW, chain_management: true } }
  - { name: deletes a chain, args: { chain: OLD, chain_management: true, state: absent } }
  - { name: no such chain, args: { chain: NEW, jump: RETURN }, ignore: [result] }
