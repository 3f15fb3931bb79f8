import { resolveModule } from '#agent/modules/catalogue.ts';
import { serveEvaluations } from '#server/publishing/thread.ts';

serveEvaluations(resolveModule);
