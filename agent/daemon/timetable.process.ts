import { createTask } from 'node-cron';

// node-cron reads the calendar through Intl, whose tables would add 8 MB to the resident agent.
const task = createTask(process.argv[3] ?? '', () => {});
const now = Math.floor(Date.now() / 1000) * 1000;
const seconds = Number(process.argv[4]) / 1000;
const lately = Array.from({ length: seconds }, (_, index) => new Date(now - (seconds - 1 - index) * 1000));
const ticks = [...lately.filter((date) => task.match(date)), ...task.getNextRuns(16)];
process.stdout.write(JSON.stringify(ticks.map((date) => date.getTime())));
void task.destroy();
