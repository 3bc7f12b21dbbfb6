// The wording for cloud machines. Each part is spread into the same part of its locale.

export const cloudEnUS = {
  config: {
    $desc: "Cloud machines (they cost money)",
    backend: "The service that the model may rent machines from. Delta is experimental, and needs `delta-cli`.",
    apiKey: "The service's key. Without it, its usual environment variable is read.",
    baseUrl: "The service's address, if it is not the usual one. Merv has no usual one.",
    sandboxUrl: "Self-hosted E2B only: the address of the machines.",
    project: "Bailian's workspace id, or Merv's project id.",
    template: "The template, Delta image or Merv instance type of every machine. Without it, the model chooses.",
    authority: "The authority needed to rent, list and release machines.",
    maxMachines: "How many machines may run at once, over all channels.",
    maxMinutes: "The longest life of a machine, in minutes.",
    idleMinutes: "Save the outputs of a machine and release it after this many idle minutes.",
    maxGpus: "Delta and Merv only: the most GPUs of a machine.",
    maxPricePerHour: "Merv only: the highest price of a machine, in US dollars an hour.",
  },
  commands: {
    "sunaba.machines": { description: "List the rented cloud machines", messages: { none: "No machine is rented." } },
    "sunaba.release": {
      description: "Destroy a cloud machine",
      examples: "sunaba.release -y ID",
      options: { yes: "Confirm the destruction" },
      messages: {
        empty: "Name the machine. sunaba.machines lists them.",
        unknown: "This bot has not rented {0} at its present service.",
        confirm:
          "This destroys {0} and saves nothing. Files: {1}. Running jobs: {2}. To go on, send: sunaba.release -y {0}",
        done: "Released {0}.",
        pending: "The service has not confirmed the release of {0}, which may still be billed. Try again later.",
      },
    },
  },
  messages: {
    line: "{0} ({1}): {2}, {3}",
    "minutes-left": "{0} min left",
    expired: "expired",
    "no-expiry": "no known expiry",
  },
  console: {
    leases: "Cloud machines",
    machine: "Machine",
    service: "Service",
    expires: "Expires",
    lease: {
      creating: "Starting",
      live: "Rented",
      detached: "Detached",
      releasing: "Being released",
      unreadable: "Unreadable record",
    },
  },
};

export const cloudZhCN: typeof cloudEnUS = {
  config: {
    $desc: "云主机（会产生费用）",
    backend: "模型可以从哪个服务租用主机。Delta 为实验性支持，需要安装 `delta-cli`。",
    apiKey: "该服务的密钥。留空则读取它惯用的环境变量。",
    baseUrl: "该服务的地址，使用默认地址时留空。Merv 没有默认地址，必须填写。",
    sandboxUrl: "仅用于自建 E2B：主机的访问地址。",
    project: "百炼的业务空间 ID，或 Merv 的项目 ID。",
    template: "所有主机使用的模板、Delta 镜像或 Merv 实例类型。留空则由模型选择。",
    authority: "租用、查看和释放主机所需的权限。",
    maxMachines: "所有频道合计最多同时运行多少台主机。",
    maxMinutes: "每台主机的最长运行时间（分钟）。",
    idleMinutes: "主机空闲这么多分钟后，保存其输出并释放。",
    maxGpus: "仅用于 Delta 和 Merv：每台主机的 GPU 数量上限。",
    maxPricePerHour: "仅用于 Merv：每台主机的价格上限（美元/小时）。",
  },
  commands: {
    "sunaba.machines": { description: "列出已租用的云主机", messages: { none: "没有租用中的主机。" } },
    "sunaba.release": {
      description: "销毁一台云主机",
      examples: "sunaba.release -y 主机ID",
      options: { yes: "确认销毁" },
      messages: {
        empty: "请给出主机 ID，可用 sunaba.machines 查看。",
        unknown: "本机器人没有在当前服务租用过 {0}。",
        confirm: "这会销毁 {0}，且不保存任何内容。文件：{1}。运行中的任务：{2}。确认请发送：sunaba.release -y {0}",
        done: "已释放 {0}。",
        pending: "服务尚未确认释放 {0}，它可能仍在计费。请稍后重试。",
      },
    },
  },
  messages: {
    line: "{0}（{1}）：{2}，{3}",
    "minutes-left": "剩余 {0} 分钟",
    expired: "已到期",
    "no-expiry": "到期时间未知",
  },
  console: {
    leases: "云主机",
    machine: "主机",
    service: "服务",
    expires: "到期时间",
    lease: {
      creating: "启动中",
      live: "租用中",
      detached: "已脱离",
      releasing: "释放中",
      unreadable: "记录无法读取",
    },
  },
};
