// A Koishi plugin through which a test, in the parent process, sets up and looks at the app.
const { Time } = require("koishi");

exports.inject = ["database"];
exports.apply = (ctx) => {
  async function service(name) {
    while (!ctx.get(name)) await ctx.sleep(20);
    return ctx.get(name);
  }

  const functions = {
    addUser: (platform, id, authority) => ctx.database.createUser(platform, id, { authority }).then(() => {}),
    url: async () => (await service("server")).selfUrl,
    peakMemoryMiB: () => process.resourceUsage().maxRSS / 1024,

    async say(user, channel, content, names) {
      const client = (await service("mock")).client(user, channel);
      await service("sunaba");
      Object.assign(client.event.user, { name: names?.user });
      Object.assign(client.event.channel, { name: names?.channel });
      return client.receive(content);
    },

    /** A group's shared ChatLuna room. The memory database cannot number rooms itself. */
    async addRoom(groupId, model, chatMode) {
      const roomId = Number(groupId);
      const room = { roomId, roomName: groupId, conversationId: groupId, roomMasterId: "0", visibility: "public" };
      const updatedTime = new Date(Date.now() + Time.day);
      await ctx.database.create("chathub_room", { ...room, model, chatMode, preset: "empty", updatedTime });
      await ctx.database.create("chathub_room_group_member", { groupId, roomId, roomVisibility: "public" });
    },

    async chatLunaReady() {
      const { platform } = await service("chatluna");
      const hasModel = () => platform.findModel("scripted/seeing").value;
      while (!hasModel() || !platform.getTools().value.includes("sunaba_bash")) await ctx.sleep(20);
      while (!ctx.$commander.get("chatluna.chat.text") || !ctx.bots[0]?.isActive) await ctx.sleep(20);
    },

    /** How many messages ChatLuna holds for the running turn of a room. */
    queued(conversationId) {
      const turn = ctx.get("chatluna")._chatInterfaceWrapper._activeRequests.get(conversationId);
      return turn.roundDecisionResolvers.length + Number(turn.messageQueue.pending);
    },
  };

  ctx.on("ready", () => {
    process.on("message", async ({ id, name, args }) => {
      try {
        process.send({ answers: id, value: await functions[name](...args) });
      } catch (error) {
        process.send({ answers: id, error: error.stack });
      }
    });
    process.send({ answers: 0 });
  });
};
