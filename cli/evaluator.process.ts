import { resolveTask } from '#agent/actions/catalogue.ts';
import { serveEvaluations } from '#server/publishing/thread.ts';

serveEvaluations(resolveTask);
