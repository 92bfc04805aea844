import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { App } from "./App";
import { queries } from "./api/client";
import "./styles/base.css";
import "./styles/parts.css";
import "./styles/views.css";

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <QueryClientProvider client={queries}>
      <Router base={new URL(".", location.href).pathname.slice(0, -1)}>
        <App />
      </Router>
    </QueryClientProvider>,
  );
}
