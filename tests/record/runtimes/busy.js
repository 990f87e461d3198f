// busy: spends 600 ms of CPU time in main > heavy, and 200 ms in main > middle > light.
// With the argument "serve" it goes on until it is killed. Last line: "busy: ok".
'use strict';

function cpu() {
  const usage = process.cpuUsage();
  return (usage.user + usage.system) / 1000;
}

function heavy(end) {
  let x = 1;
  while (cpu() < end) for (let i = 0; i < 200000; i++) x = Math.imul(x ^ (x >> 7), 31) + i | 0;
  return x;
}

function light(end) {
  let x = 2;
  while (cpu() < end) for (let i = 0; i < 200000; i++) x = Math.imul(x ^ (x >> 7), 31) + i | 0;
  return x;
}

function middle(end) {
  return light(end) + 1;
}

function main() {
  let end = cpu();
  require('fs').writeSync(1, `busy: ${process.pid} ${process.env.NODE_OPTIONS}\n`);
  for (let round = 0; round < 10 || process.argv[2] === 'serve'; round++) {
    heavy(end += 60);
    middle(end += 20);
  }
  console.log('busy: ok');
}

main();
