// What to tell a model that reads a document as if it were text.
import { posix } from "node:path";

interface Kind {
  name: string;
  /** A Python package that opens it, and how. */
  python: string;
  /** The member that has its text, if it is a zip of XML. */
  member?: string;
}

const WORKBOOK: Kind = { name: "an Excel workbook", python: "pandas.read_excel or openpyxl", member: "'xl/*.xml'" };

const KINDS: Record<string, Kind> = {
  ".xlsx": WORKBOOK,
  ".xlsm": WORKBOOK,
  ".xls": { name: "an old Excel workbook", python: "pandas.read_excel or xlrd" },
  ".docx": { name: "a Word document", python: "docx.Document (python-docx)", member: "word/document.xml" },
  ".pptx": { name: "a PowerPoint file", python: "pptx.Presentation (python-pptx)", member: "'ppt/slides/*.xml'" },
  ".pdf": { name: "a PDF", python: "pypdf.PdfReader, or run `pdftotext FILE -`" },
};

/** `packages` stands for sunaba's own Python packages, and `unknown` for a Python that may lack them. */
export type PythonAtHand = "packages" | "unknown" | "none";

/** For a file that is not text. */
export function documentAdvice(path: string, bytes: Buffer, python: PythonAtHand): string | undefined {
  const kind = KINDS[bytes.toString("latin1", 0, 5) === "%PDF-" ? ".pdf" : posix.extname(path).toLowerCase()];
  if (!kind) return undefined;
  const ways = [
    python !== "none" &&
      `open it in python3 with ${kind.python}${python === "unknown" ? ", if that is installed" : ""}`,
    python !== "packages" && kind.member && `\`unzip -p FILE ${kind.member}\` gives its XML`,
  ];
  return `it is ${kind.name}: ${ways.filter(Boolean).join("; ") || "opening it needs Python, which is off"}`;
}
