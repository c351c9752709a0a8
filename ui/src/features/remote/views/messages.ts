import { translated } from "../../../base/i18n/catalogue";

const english = {
  reconnecting: "Connection lost. Reconnecting…",
  waiting: "What you send waits here.",
  retryNow: "Try now",
  onHost: (address: string) => `Remote host: ${address}`,
  leave: "Back to this computer",

  needsToken: "This Signalbox needs a token",
  needsTokenHint:
    "Open the link that signalbox serve printed, or scan the code in the desktop app under Settings → Remote access.",
  unreachable: "The host cannot be reached",
  token: "Token",
  tokenOrLink: "Token or link",
  connect: "Connect",

  about:
    "Follow, answer, review and land from a phone or another computer. A device with a token can do all that you can do here, and that includes running commands.",
  allow: "Let my devices connect",
  on: "On",
  off: "Off",
  isOff: "No port is open.",
  listening: (url: string) => `Listening at ${url}`,
  notListening: "Not listening.",
  network: "Reachable from",
  thisComputer: "This computer only, or through SSH",
  tailscale: (address: string) => `Tailscale (${address})`,
  otherNetwork: (name: string, address: string) => `The network of ${name} (${address})`,
  port: "Port",
  wrongPort: "A port is a number from 1 to 65535.",
  loopbackHint: (port: number) =>
    `A phone cannot reach this address. Install Tailscale on both and choose it here, or forward port ${port} over SSH.`,
  unencrypted: "Signalbox does not encrypt, so others on this network can read the token.",
  unencryptedHint: "Use Tailscale, or choose this computer only and connect over SSH.",
  devices: "Devices",
  noDevices: "No device has a token.",
  deviceName: "Device name",
  deviceExample: "My phone",
  add: "Add a device",
  seen: (when: string) => `Last connected ${when}`,
  neverSeen: "Has not connected yet",
  revoke: "Revoke",
  revoked: (name: string) => `${name} can no longer connect`,
  invitation: (name: string) => `Connect ${name}`,
  qr: "QR code of the link",
  scan: "Scan the code, or open the link on the device. It is shown only this once.",
  link: "Link",
  copyLink: "Copy the link",
  done: "Done",
  connected: (name: string) => `${name} has connected.`,

  hostsAbout:
    "Work in this window with the projects and agents of another machine. Run signalbox serve there, and reach it over SSH or Tailscale. The agents on this computer go on meanwhile.",
  address: "Address",
  addressHint: "Or paste the whole link, and leave the token empty.",
  tokenHint: "It is kept in this computer's keychain, or without one until you quit.",
  open: "Open",
  known: "Opened before",
  current: "Open now",
  forget: (address: string) => `Forget ${address}`,

  browserAbout: (address: string) =>
    `This browser keeps a token for ${address}. Devices are added and revoked on that machine: in the desktop app, or with signalbox device.`,
  signOut: "Forget the token",

  folderPath: "Folder on the host",
  go: "Go",
  up: "Up one folder",
  folders: "Folders",
  repository: "repository",
  noFolders: "No folders in here.",
  moreFolders: "Only the first 2,000 are listed. Type a path to reach another.",
  choose: "Choose this folder",
  cancel: "Cancel",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
