import { randomBytes, randomUUID } from 'node:crypto';
import type { Dispatcher } from 'undici';
import { NO_RECAP } from '#shared/events/events.ts';
import { VERSION } from '#shared/program.ts';
import { followHandOvers, type Invitation, type Trust } from '#shared/wire/enrolment.ts';
import { type Manifest, ManifestAnswer, openManifest } from '#shared/wire/manifest.ts';
import { AGENT_HEADERS, AGENT_ROUTES } from '#shared/wire/protocol.ts';
import type { Report } from '#shared/wire/report.ts';

export interface Answer {
  readonly status: number;
  readonly headers: Dispatcher.ResponseData['headers'];
  readonly body: Buffer;
}

/** An agent's side of the real protocol, with no host behind it. */
export class SimulatedHost {
  readonly name: string;
  private readonly invitation: Invitation;
  line: Dispatcher;
  credential: string = randomBytes(32).toString('base64url');
  boot: string = randomUUID();
  manifest: Manifest | undefined;
  trust: Trust;

  constructor(name: string, invitation: Invitation, line: Dispatcher) {
    this.name = name;
    this.invitation = invitation;
    this.line = line;
    this.trust = invitation.trust;
  }

  async call(method: string, path: string, body?: unknown): Promise<Answer> {
    const headers = {
      authorization: `Bearer ${this.credential}`,
      [AGENT_HEADERS.version]: VERSION,
      [AGENT_HEADERS.boot]: this.boot,
      [AGENT_HEADERS.clock]: String(Date.now()),
      ...(body === undefined ? {} : { 'content-type': 'application/json' }),
    };
    const text = body === undefined || typeof body === 'string' ? body : JSON.stringify(body);
    const answer = await this.line.request({ origin: this.invitation.url, path, method, headers, body: text });
    return { status: answer.statusCode, headers: answer.headers, body: Buffer.from(await answer.body.arrayBuffer()) };
  }

  join(): Promise<Answer> {
    return this.call('POST', AGENT_ROUTES.join, {
      secret: this.invitation.secret,
      host: this.name,
      credential: this.credential,
    });
  }

  /** Verifies a new manifest as an agent does, and keeps it. */
  async pull(wait = 0): Promise<Answer> {
    const { sequence = 0, revision } = this.manifest ?? {};
    const query = `sequence=${sequence}&keys=${this.trust.serial}&wait=${wait}${revision ? `&revision=${revision}` : ''}`;
    const answer = await this.call('GET', `${AGENT_ROUTES.manifest}?${query}`);
    if (answer.status !== 200) return answer;
    const { manifest, handOvers } = ManifestAnswer.parse(JSON.parse(answer.body.toString()));
    this.trust = followHandOvers(this.trust, handOvers);
    this.manifest = openManifest(manifest, { host: this.name, sequence, signingKey: this.trust.signingKey });
    return answer;
  }

  /** Reports a run of the manifest that it holds. */
  report(details: Partial<Report> = {}): Promise<Answer> {
    const { sequence, revision } = this.manifest ?? {};
    const recap = { ...NO_RECAP, ok: details.tasks?.length ?? 0 };
    const run = { id: randomUUID(), sequence, revision, trigger: 'schedule', startedAt: Date.now(), milliseconds: 100 };
    return this.call('POST', AGENT_ROUTES.reports, { ...run, outcome: 'converged', recap, tasks: [], ...details });
  }
}
