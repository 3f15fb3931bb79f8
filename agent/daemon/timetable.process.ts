import { createTask } from 'node-cron';

// node-cron reads the calendar through Intl, whose tables would add 8 MB to the resident agent.
const task = createTask(process.argv[3] ?? '', () => {});
process.stdout.write(JSON.stringify(task.getNextRuns(16).map((date) => date.getTime())));
void task.destroy();
