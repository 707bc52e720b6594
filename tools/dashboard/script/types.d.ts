// What data.c puts into the page. docs/format.md describes the report and the comparison.

/** A bigint where a number could not hold it exactly. */
type Count = number | bigint;

/** The figures that a mark can stand at. */
type Figure = "time" | "flop" | "rate" | "percent" | "peak" | "bandwidth" | "intensity"
    | "integers" | "gops";

interface Tally {
    flop: Count | null;
    ops: Record<string, Count>;
}

interface Share extends Tally {
    rank?: number;
    pid?: Count;
    thread: number;
    seconds: number | null;
}

/** A loop or a line. Its percentages are of the whole program, and absent where 0 or unknown. */
interface Part {
    flop?: number;
    flop_mark?: string;
    time?: number;
    time_mark?: string;
    width?: string;
}

interface Place {
    file: string | null;
    first_line: number;
    last_line: number;
}

interface Loop extends Part, Place {
    name: string;
    parent: number | null;
    peak?: string;
    /** These are of its own code, without the loops inside it. */
    limit?: string;
    sentence?: string;
    trip_count?: number;
    instructions_per_cycle?: number;
    ipc_mark?: string;
}

interface SourceLine extends Part {
    line: number;
    text?: string;
    /** In place of the text. */
    inlined?: string;
}

interface SourceFile {
    path: string;
    obstacle?: string;
    warning?: string;
    lines: SourceLine[];
}

interface AdviceSite {
    where: string | null;
    /** Its index in the report. */
    function: number | null;
    file: string | null;
    line: number;
    seconds: number | null;
    seconds_after: number | null;
}

interface Advice {
    title: string;
    gain: string;
    where: string | null;
    action: string;
    sites: AdviceSite[];
}

interface Explanation {
    factors: Record<string, number> | null;
    chief: string | null;
    memory_level: string | null;
    sentence: string;
    advice: string | null;
    notices: Record<string, string>;
}

interface Spread {
    mean: number | null;
    max: Count | null;
    imbalance: number | null;
    estimated?: boolean;
}

interface Ranks {
    count: number;
    flop: Spread;
    seconds: Spread;
}

interface Job {
    size: number | null;
    nodes: { host: string | null }[];
    per_rank: {
        rank: number;
        node: number;
        cpus: string | null;
        cut_short: boolean;
        missing: boolean;
    }[];
}

/** A figure for each of the job's per_rank: null where it did not enter, and -1 for unknown. */
interface HeatRow {
    index: number;
    /** How far sampling alone can put a time from the mean. */
    noise: number;
    time: (number | null)[];
    flop: (number | null)[];
}

/** Its `ops` are null. */
interface Hardware extends Tally {
    cycles: Count | null;
    instructions: Count | null;
    events: { name: string; count: Count | null }[];
    difference_percent: number | null;
    instructions_per_cycle: number | null;
    caveats: string[];
}

interface Entry extends Tally {
    name: string;
    widths?: Record<string, Tally>;
    incomplete: string[];
    caveats: string[];
    parent?: number | null;
    source: string | null;
    calls: Count | null;
    threads: number;
    seconds: number | null;
    self_flop: Count | null;
    gflops: number | null;
    peak_gflops: number | null;
    integer_ops: Count | null;
    integer_gops: number | null;
    peak_integer_gops: number | null;
    peak_threads: number | null;
    peak_percent: number | null;
    bytes: Count | null;
    bytes_source: string | null;
    gbytes_per_second: number | null;
    flop_per_byte: number | null;
    attainable_gflops: Record<string, number>;
    traffic: Traffic | null;
    limit: string;
    explanation: Explanation | null;
    peak_units: string[];
    without_peak: string[];
    sources: Record<string, Tally> & { hardware?: Hardware };
    per_thread: Share[];
    ranks?: Ranks;
    callers: { site: string | null }[];
    allocs?: number | null;
    status?: string;
    message?: string;
    /** These are for a function. */
    short_name?: string;
    sample_count?: Count;
    flop_percent?: number | null;
    time_percent?: number | null;
    module?: string;
    offset?: Count;
    /** The rest is for a suite's case. */
    kernel?: string;
    variant?: string | null;
    parameters?: { name: string; value: string }[];
    size_parameter?: string | null;
    size?: number | null;
    working_set_bytes?: Count | null;
    cold?: boolean;
}

interface Process extends Omit<Entry, "status"> {
    command: string | null;
    untraced: string | null;
    rank?: number;
    pid: Count | null;
    parent_pid: Count | null;
    start: number | null;
    ending: string | null;
    status: number | null;
}

interface Step extends Tally {
    start: number;
    end: number;
    integer_ops?: Count;
    integer_gops?: number;
    gflops: number | null;
}

/** Sizes are flop, or seconds summed over threads. A frame comes after its parent. */
interface Flame {
    has_paths: boolean;
    size: number;
    frames: {
        parent?: number;
        /** Its index in the report; a frame without one has a name. */
        function?: number;
        name?: string;
        size: number;
        own: number;
        samples?: Count;
        /** Whether those are few. */
        rough?: boolean;
    }[];
}

/** Its ends are fractions of the plot, from the top left. */
interface Roof {
    from: number[];
    to: number[];
    disturbed: boolean;
    estimated: boolean;
}

interface Peak extends Roof {
    isa: string;
    kernel: string;
    gflops: number;
    /** Whether it is the one that percentages are of. */
    reference: boolean;
}

interface Bandwidth extends Roof {
    level: string;
    gbytes_per_second: number;
}

interface RooflineData {
    precision: string;
    threads: number;
    /** The ends of the axes. */
    x: number[];
    y: number[];
    /** The highest first, and the nearest level first. */
    compute: Peak[];
    memory: Bandwidth[];
}

/** What the page needs of a row beyond its entry in the report. */
interface RowData {
    /** The same for this entry in every run. */
    series: number;
    /** The busiest thread's flop over the mean. */
    imbalance: number | null;
    /** The roofline for most of its flop, and whether that is not its own all the same. */
    precision: string | null;
    threads: number;
    mixed: boolean;
    /** Its caveats that are too slight for a mark, or that a heading gives for all rows. */
    unmarked: string[];
    /** The place of its limit. */
    where?: string;
    /** Why it has no dot. */
    absence: string | null;
    /** Its flop per byte at a level beyond L1 that binds it, and the rate allowed there. */
    tether?: number[];
    /** Of a function, as the text report's table has them. */
    file?: string | null;
    line?: number;
    limit?: string;
    /** The library in which a function waits. */
    runtime?: string;
    /** Of a function that did enough to be listed. */
    loops?: Loop[];
    files?: SourceFile[];
}

interface Machine {
    fingerprint: string | null;
    cpu: string | null;
    arch: string | null;
    isas: string | null;
    cores: number | null;
    physical_cores: number | null;
    caches?: { level: string; bytes: Count; cores: number | null }[];
}

interface ProfileReport {
    program: string | null;
    started: Count | null;
    processes: number;
    warnings: string[];
    notes: string[];
    advice_note: string | null;
    advice_caution: string | null;
    machine: Machine;
    job?: Job;
    total: Entry;
    regions: Entry[];
    benchmarks: Entry[];
    functions: Entry[];
    /** The rest is from gflops run. */
    run?: { command: string | null; timing: string | null; translation_seconds: number | null };
    per_process?: Process[];
    timeline?: Step[];
}

type Flames = Record<"time" | "flop", Flame>;

/** A function, with its name; or one of the lines that follow it. */
interface PythonRow {
    file: string;
    name?: string;
    line?: number;
    text?: string;
    cells: string[];
}

interface RunData {
    file: string;
    /** It has only some of the functions, and those without their loops and lines. */
    report: ProfileReport;
    function_count: number;
    /** The index of the row that gives the answer, and the text report's first lines by label. */
    subject: number;
    headline: Record<string, string | undefined>;
    /** A sentence if the program exited with a status other than 0; or empty. */
    failure: string;
    time_shares: { key: string; percent: number; text: string }[];
    advice: Advice[];
    /** For each number of threads in use, each precision in use. */
    rooflines: RooflineData[];
    /** The total, regions, benchmarks and functions. */
    rows: RowData[];
    /** The chief rows of a job, the heaviest first. */
    heat: HeatRow[];
    /** The module of a program that other runs have under another name. */
    renamed: string | null;
    flames: Flames & { python?: Flames };
    python?: { sentence: string; rows: PythonRow[] };
}

type Standing = Pick<Entry, "seconds" | "flop" | "peak_percent" | "incomplete" | "caveats">;

interface Difference {
    old: Standing | null;
    new: Standing | null;
    flop_change: Count | null;
    flop_change_percent: number | null;
    exact: boolean;
    ops: Record<string, { old: Count; new: Count }>;
    verdict: string;
    time_change_percent: number | null;
    noise_percent: number | null;
    test: string | null;
    p_value: number | null;
    why: Record<string, string>;
}

interface Comparison {
    old: { name: string; files: string[] };
    new: { name: string; files: string[] };
    warnings: string[];
    notes: string[];
    in_both: number;
    total: Difference;
    regions: Difference[];
    benchmarks: Difference[];
    functions: Difference[];
}

interface ComparisonData {
    /** Of the total, regions, benchmarks and functions. */
    series: number[];
    /** What a change of sampled time must pass. */
    noise: { least_samples: number; standard_errors: number; drift: number };
    comparison: Comparison;
}

interface Doubt {
    mark: string;
    figures: Figure[];
    warning: boolean;
    title: string;
    sentence: string;
}

interface Legend {
    generator: string;
    title: string | null;
    without_source: boolean;
    precisions: string[];
    widths: Record<string, string>;
    factors: Record<string, string>;
    counters: Record<string, { operation: string; precision: string; flop: number }>;
    reasons: Record<string, Doubt>;
    caveats: Record<string, Doubt>;
    hardware_caveats: Record<string, string>;
}

interface LevelTraffic {
    bytes: Count;
    at_most: Count;
    error: number | null;
    flop_per_byte: number | null;
    roof_percent: number | null;
}

interface Traffic {
    partial: boolean;
    binding: string | null;
    levels: Record<string, LevelTraffic>;
}
