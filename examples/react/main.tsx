import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Approval } from "./Approval";

// A real page gets the token from its backend.
const given = new URLSearchParams(location.hash.slice(1));

createRoot(document.querySelector("main")!).render(
  <StrictMode>
    <Approval endpoint="http://127.0.0.1:8080" token={given.get("token") ?? ""} />
  </StrictMode>,
);
