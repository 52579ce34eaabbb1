// The embedded JSON, as data/ writes it. This file is for editors and `tsc --checkJs`, and is
// not part of the page. Frames are indexes into `Symbols.frames`.

/**
 * @typedef {object} Page
 * @property {"summarize" | "diff" | "fleet"} command
 * @property {string} version
 * @property {Answer | null} answer For all parts at once. A summary has one in each part instead.
 * @property {Part[]} parts Never empty.
 * @property {number} first_part
 * @property {string[]} warnings
 * @property {Symbols} symbols
 *
 * @typedef {object} Symbols
 * @property {[fn: number, file: number | null, line: number | null][]} frames
 * @property {[full: string, short: string][]} functions
 * @property {string[]} files
 *
 * @typedef {"faulty" | "suspect" | "unknown" | "healthy"} Health
 *
 * @typedef {object} Answer
 * @property {Health} health
 * @property {string} headline
 * @property {string[]} limits
 * @property {string[]} notices
 * @property {[value: string, caption: string][]} figures
 * @property {{message: string, details: string[]} | null} crash
 * @property {Finding[]} findings
 * @property {Finding[]} cleared
 *
 * @typedef {object} Part
 * @property {string} name
 * @property {string} detail
 * @property {Answer | null} answer
 * @property {Group[]} groups
 * @property {number} hidden How many goroutines are in none of the groups.
 * @property {boolean} regrouped Whether findings and the tree name other groups than these.
 * @property {boolean} aside Whether it was logged beside the dumps.
 * @property {Accounts | null} accounts
 * @property {{group: string, count: number, description: string, look_at: number | null}[]} suspects
 * @property {{name: string | null, busy: number, free: number}[]} controllers
 * @property {[state: string, count: number][]} states
 * @property {{from_minutes: number, count: number}[]} waits
 * @property {{name: string, label: string, goroutines: number, parts: string[]}[]} things
 * @property {TreeNode[]} tree
 * @property {Race[]} races
 * @property {Sample[]} samples
 * @property {Process[]} processes
 *
 * @typedef {"working" | "idle" | "in-finding" | "unexplained" | "other"} Account
 * @typedef {{working: number, idle: number, in_finding: number, unexplained: number}} Accounts
 * @typedef {[caption: string, lines: [matters: boolean, text: string][]]} Code
 *
 * @typedef {object} Finding
 * @property {string} rule
 * @property {string} fingerprint
 * @property {string} kind
 * @property {"error" | "warning" | "note"} severity
 * @property {string} title
 * @property {string[]} evidence
 * @property {string | null} calls
 * @property {string[]} against
 * @property {string} advice
 * @property {number | null} look_at
 * @property {number} count
 * @property {string[]} groups
 * @property {string[]} roots
 * @property {string[]} symptoms
 * @property {Step[]} chain
 * @property {Code[]} code
 * @property {number} part
 * @property {string[]} processes
 *
 * @typedef {object} Step
 * @property {string} relation
 * @property {string} label
 * @property {string | null} group
 * @property {string | null} inferred
 * @property {string | null} basis
 *
 * @typedef {object} Group
 * @property {string} id
 * @property {string} name
 * @property {number} count
 * @property {string} state
 * @property {string} class
 * @property {number[]} frames Innermost first.
 * @property {string} origins For each frame: `a`pplication, `l`ibrary or `s`tandard.
 * @property {number} [creator]
 * @property {Wait} [wait]
 * @property {string} [ids] The first and the last.
 * @property {string} [id_steps] From 0 to each id but the last: `7,2*3` is 7, 9, 11 and 13.
 * @property {boolean} [lacks_ids]
 * @property {Elision} [elided]
 * @property {string} [thing]
 * @property {Account} account
 * @property {Code} [code]
 * @property {number} [leaked]
 * @property {string} [waits_on]
 * @property {string[]} [locks] The addresses of those that it waits for.
 * @property {[label: string, count: number][]} [labels]
 * @property {{counts: number[], per_minute: number | null, survivors: number | null}} [history]
 * @property {{processes: number, median: number, max: number, counts: number[], waits: (Wait | null)[]}} [spread]
 *
 * @typedef {[longest: number, range: string]} Wait
 * @typedef {{after: number, count: number | null}} Elision
 *
 * @typedef {object} TreeNode
 * @property {number} depth
 * @property {string} name
 * @property {string | null} group
 * @property {string | null} state
 * @property {number} count
 * @property {number} total
 * @property {boolean} [inferred]
 * @property {boolean} [single] Whether the whole dump has one goroutine with this stack.
 * @property {number} [creator]
 *
 * @typedef {{place: string, count: number, accesses: Access[]}} Race
 *
 * @typedef {object} Access
 * @property {string} operation
 * @property {string} address
 * @property {number | null} goroutine
 * @property {number[]} frames
 * @property {number[]} created_at
 *
 * @typedef {object} Sample
 * @property {string} source
 * @property {number | null} number
 * @property {string | null} time
 * @property {number | null} seconds
 * @property {number} goroutines
 * @property {boolean} restarted
 *
 * @typedef {{name: string, goroutines: number, health: Health, outlier: boolean}} Process
 */
