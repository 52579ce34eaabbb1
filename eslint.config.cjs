// For the pages' scripts. `.ci/page` runs it.

const { configs } = require("@eslint/js");

module.exports = [
  {
    files: ["crates/gdump-report/src/html/page/*.js", "web/src/*.js"],
    languageOptions: { ecmaVersion: 2023, sourceType: "script" },
    rules: {
      ...configs.recommended.rules,
      // The scripts share one scope, which only tsc sees whole.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      // The page spells out control characters, so it has to match them.
      "no-control-regex": "off",
      eqeqeq: "error",
      "no-var": "error",
      "max-len": ["error", 120],
      // Text from a dump or from the address must never become markup or code.
      "no-eval": "error",
      "no-new-func": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) => ({ property })),
      ],
    },
  },
];
