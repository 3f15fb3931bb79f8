/** Every command, as `towline --help` lists it. Each is the default export of `commands/NAME.ts`. */
export const COMMANDS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  'On this machine': {
    init: 'Write a small working project',
    apply: 'Run a playbook, as ansible-playbook does',
    run: 'Run one module, as ansible does',
    inventory: 'Show the inventory',
    vault: 'Encrypt and decrypt files and values',
    doc: "Show a module's parameters",
    explain: 'Tell where a variable comes from, or what a host receives',
    check: 'Tell whether a project will work in pull mode',
    completion: "Print a shell's completion script",
  },
  'Setting up a fleet': {
    server: 'Serve the fleet and its dashboard',
    login: 'Store the address and token of a server',
    token: "Make a host's join string",
    agent: 'Join a fleet and converge this host',
  },
  'Operating a fleet': {
    publish: 'Send a project to the fleet',
    plan: 'Preview what a publish would change',
    status: "Show each host's state",
    runs: 'List runs',
    facts: "Show hosts' facts",
    converge: 'Make hosts run now',
    pause: 'Stop hosts from running',
    resume: 'Let paused hosts run again',
    rollback: 'Return to an earlier revision',
    revoke: "Withdraw a host's credential",
    rotate: "Replace hosts' credentials or the server's keys",
    audit: 'List who did what',
  },
};
