// Types that the control modules share. This file is not part of the bundle.

export type Settings = Record<string, any>;

export interface Control {
  node: HTMLElement;
  update: (settings: Settings) => void;
  selectIndex?: (index: any) => void;
}

export interface ControlChannel {
  /** Rapid changes are coalesced: only the last must be delivered. */
  setValue: (value: any) => void;
  /** Every action is delivered, in order. */
  sendAction: (action: any, content?: ArrayBuffer) => void;
  isBusy: () => boolean;
}
