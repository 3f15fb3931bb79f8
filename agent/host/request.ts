export interface Request {
  /** http, https or file. */
  readonly url: string;
  readonly method?: string | undefined;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  readonly body?: string | Buffer | { readonly file: string } | undefined;
  /** The longest silence, not the longest transfer. */
  readonly timeoutSeconds?: number | undefined;
  /** `safe` follows for GET and HEAD only. `browser`, the default, also follows a POST's 301, 302 and 303 with a GET. */
  readonly redirects?: 'all' | 'safe' | 'browser' | 'none' | undefined;
  readonly unredirectedHeaders?: readonly string[] | undefined;
  readonly login?: Login | undefined;
  readonly useNetrc?: boolean | undefined;
  readonly useProxy?: boolean | undefined;
  readonly unixSocket?: string | undefined;
  /** Where the answer's scratch file goes, and how its name ends. */
  readonly folder?: string | undefined;
  readonly suffix?: string | undefined;
  readonly decompress?: boolean | undefined;
  readonly validateCerts?: boolean | undefined;
  readonly caFile?: string | undefined;
  readonly clientCert?: string | undefined;
  readonly clientKey?: string | undefined;
  readonly ciphers?: readonly string[] | undefined;
}

export interface Login {
  readonly user: string;
  readonly password: string;
  /** Sent with the first request, and not only in answer to a 401. */
  readonly unasked?: boolean | undefined;
}

export interface Response {
  /** -1 if no whole answer came. */
  readonly status: number;
  /** The status line's text, or why no answer came. */
  readonly reason: string;
  /** Names are in lower case, and repeated headers are joined by commas. */
  readonly headers: Readonly<Record<string, string>>;
  readonly cookies: ReadonlyMap<string, string>;
  /** After redirects, without a user or password. */
  readonly url: string;
  readonly redirected: boolean;
  /** A scratch file that holds the body until the task ends. */
  readonly file: string;
}
