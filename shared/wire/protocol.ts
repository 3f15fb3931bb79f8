/** The wire format's version. A field may be added without raising it; readers ignore what they do not know. */
export const PROTOCOL = 1;

/**
 * What an agent calls. All but `join` need `Authorization: Bearer CREDENTIAL`. A refusal is `{error}` with a 4xx status
 * and is final, except 429; that and any 5xx may carry Retry-After. A revoked credential gets 401.
 */
export const AGENT_ROUTES = {
  /** POST JoinRequest, gives JoinAnswer. Repeating it with the same credential is harmless. */
  join: '/agent/v1/join',
  /** GET with ManifestQuery. Gives ManifestAnswer, or 304 if there is nothing newer by the end of `wait`. */
  manifest: '/agent/v1/manifest',
  /** GET `blobs/HASH`. 404 for what is not in the caller's newest manifest: pull again. */
  blobs: '/agent/v1/blobs',
  /** POST Report. 204 once it is durable; a repeated id is stored once. */
  reports: '/agent/v1/reports',
  /** PUT FactsReport. */
  facts: '/agent/v1/facts',
  /** POST Progress, gives `{wanted}`: whether to go on sending it. */
  progress: '/agent/v1/progress',
  /** POST LeaseRequest to take or renew, gives LeaseAnswer. DELETE with the same body gives it back. */
  leases: '/agent/v1/leases',
  /** POST PlanResult. */
  plans: '/agent/v1/plans',
  /** PUT NewCredential. The old one works until the new one is first used. */
  credential: '/agent/v1/credential',
  /** PUT LocalPause: a pause made or lifted on the host. */
  pause: '/agent/v1/pause',
} as const;

/** Sent with every request of an agent. */
export const AGENT_HEADERS = {
  /** The server answers a manifest request with its own, under the same name. */
  version: 'towline-version',
  /** The kernel's boot id. Two that take turns under one credential are a cloned machine. */
  boot: 'towline-boot',
  /** The host's clock in milliseconds, so that a wrong one does not misdate its reports. */
  clock: 'towline-clock',
} as const;

/** What a host that is about to reboot reports that it waits for. A roll-out waits for it to come back. */
export const A_REBOOT = 'a reboot';

export const MAX_WAIT_SECONDS = 300;
export const MAX_REPORT_BYTES: number = 8 * 2 ** 20;
export const MAX_FACTS_BYTES: number = 2 * 2 ** 20;
/** A lease lapses this long after it was last taken or renewed. */
export const LEASE_SECONDS = 60;
