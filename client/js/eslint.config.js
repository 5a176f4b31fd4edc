import js from "@eslint/js";
import globals from "globals";

// The lint script runs from the repository's root, so these patterns cover every script in it.
export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Users' text stays text: use textContent.",
        })),
      ],
    },
  },
  { files: ["client/js/test/**", "bench/**"], languageOptions: { globals: globals.node, ecmaVersion: "latest" } },
];
