import { openFleet } from './fleet.ts';
import { operationsSuite } from './operations.suite.ts';
import { protocolSuite } from './protocol.suite.ts';
import { rolloutSuite } from './rollouts.suite.ts';

protocolSuite(openFleet);
rolloutSuite(openFleet);
operationsSuite(openFleet);
