import { contractSuite } from './contract.suite.ts';

contractSuite(0);
