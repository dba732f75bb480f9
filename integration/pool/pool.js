// Runs foundation-stratum on loopback, and prints what it does as one JSON object a line.
//
// usage: node pool.js ALGORITHM DIFFICULTY NODE_PORT ADDRESS
'use strict';

const net = require('net');

const [algorithm, difficulty, nodePort, address] = process.argv.slice(2);
const report = (event, fields) => console.log(JSON.stringify({ event, ...fields }));
const port = { port: 0, enabled: true, difficulty: { initial: Number(difficulty) } };

// The pool has no setting for its address, and would listen on every interface.
// It finds a client's difficulty by port, so it is told which one the system chose.
const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (_, listening) {
  return listen.call(this, { host: '127.0.0.1', port: 0 }, () => {
    port.port = this.address().port;
    listening();
  });
};

const config = {
  name: 'test',
  ports: [port],
  banning: { time: 600, purgeInterval: 600, checkThreshold: Infinity }, // the controls must not be banned
  settings: { blockRefreshInterval: 200, connectionTimeout: 600, jobRebroadcastTimeout: 1 },
  primary: {
    address,
    recipients: [],
    daemons: [{ host: '127.0.0.1', port: Number(nodePort), username: 'test', password: 'test' }],
    coin: {
      name: algorithm,
      algorithms: { mining: algorithm, block: 'sha256d', coinbase: 'sha256d' },
      getinfo: true,
      segwit: true,
      version: 1,
      rewards: {},
    },
  },
};

const admit = (...args) => args.at(-1)({ error: null, authorized: true });
const pool = require('foundation-stratum').create(config, {}, admit, () => {});
pool.on('log', (level, text) => level !== 'debug' && console.error(`${level}: ${text}`));
pool.on('started', () => {
  pool.manager.on('share', (share, _, block) => {
    report('share', { refusal: share.error, height: share.height, hash: share.hash, block });
  });
  pool.stratum.on('client.connected', () => report('connected'));
  pool.stratum.on('client.disconnected', () => report('disconnected'));
  report('started', { port: port.port });
});
pool.setupPool();
