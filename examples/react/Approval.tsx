import "hoverprint";
import type {} from "hoverprint/react";
import { useState } from "react";

const TEXTS = { "title.verify": "Approve this payment" };

export function Approval({ endpoint, token }: { endpoint: string; token: string }) {
  const [status, setStatus] = useState<"done" | "failed">();
  // This is where your backend redeems the session: the event proves nothing by itself.
  if (status) return <p role="status">The capture ended: {status}</p>;
  return (
    <hoverprint-capture
      endpoint={endpoint}
      token={token}
      texts={TEXTS}
      autostart
      onhoverprint-result={({ detail }) => setStatus(detail.status)}
    />
  );
}
