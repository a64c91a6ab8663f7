// Makes <hoverprint-capture> known to JSX in React 19: `import type {} from "hoverprint/react"`.
import type { DetailedHTMLProps, HTMLAttributes } from "react";
import type { HoverprintAttributes, HoverprintCapture, HoverprintEventMap } from "./hoverprint.js";

type Listeners = {
  [Name in keyof HoverprintEventMap as `on${Name}`]?: (event: HoverprintEventMap[Name]) => void;
};

declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      "hoverprint-capture": DetailedHTMLProps<
        HTMLAttributes<HoverprintCapture>,
        HoverprintCapture
      > &
        HoverprintAttributes &
        Listeners & { texts?: Record<string, string> };
    }
  }
}
