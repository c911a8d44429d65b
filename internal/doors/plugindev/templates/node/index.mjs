// tapgate supplies this module, and judges every call that reaches the phone.
import { adbShell, Device, getBatteryInfo } from "pi-droid";

const app = "com.google.android.apps.messaging";

/** @type {import("pi-droid").Capability[]} */
const capabilities = [
  { name: "myplugin.battery", requiresApproval: false },
  {
    name: "myplugin.send",
    requiresApproval: true, // it reaches another person
    parameters: {
      type: "object",
      properties: { to: { type: "string", pattern: "^\\+?[0-9]+$" }, text: { type: "string", minLength: 1 } },
      required: ["to", "text"],
    },
  },
];

/** @type {Record<string, (params: Record<string, string>) => Promise<object>>} */
const actions = {
  "myplugin.battery": async () => ({ percent: (await getBatteryInfo()).level }),

  async "myplugin.send"({ to, text }) {
    const phone = await Device.connect();
    await adbShell(`am start -a android.intent.action.SENDTO -d smsto:${to} -p ${app}`); // the schema allows only digits
    await phone.tapLocator("field"); // locators are in package.json, and can be calibrated
    await phone.typeText(text, { clear: true });
    if ((await phone.locate("field"))?.text !== text) throw new Error("the field does not hold the approved text, so nothing was sent");
    await phone.tapLocator("send"); // the one step that the approval is spent on
    if (!(await phone.waitForElement({ resourceId: "message_text", textExact: text }))) {
      throw new Error("the message did not appear in the conversation");
    }
    return { to };
  },
};

/** @returns {import("pi-droid").Plugin} */
export const createPlugin = () => ({
  name: "myplugin",
  getCapabilities: () => capabilities,
  execute: async (action, params) => ({ success: true, data: await actions[action](params) }),
});
