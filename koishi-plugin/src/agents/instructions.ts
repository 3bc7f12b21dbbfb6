// What a chat's model is told. It goes with every request of every user, so each line must earn its tokens.
import { INBOX } from "../inbox";
import { WORKSPACE } from "../mounts";

interface Facts {
  quotaMiB: number;
  /** Whether pip has an index. */
  pip: boolean;
}

const PACKAGES = "pandas, matplotlib (Chinese text needs no font setup), Pillow, openpyxl, python-docx, pypdf and more";

export function chatTemplates({ quotaMiB, pip }: Facts): Record<string, string> {
  return {
    workspace: `## Workspace

This chat has an isolated Linux-like sandbox, shared by its members.

- Users see only your reply and what you send with {{ tools.send_file }}: not output, files or paths.
- Their files and pictures are saved in ${INBOX}/, and you are told the paths.
- ${WORKSPACE} is the working directory. It is kept, up to ${quotaMiB} MiB. /tmp is small and is not kept.
{% for mount in mounts %}
{% if mount.target != "${WORKSPACE}" and not mount.target.startswith("/usr/lib/") %}
- {{ mount.target }} is {% if mount.mode == "ro" %}read-only{% else %}writable, and shared with other chats{% endif %}.
{% endif %}
{% endfor %}
- It has bash, GNU-style tools{% if javascript %}, node{% endif %}{% if python %}, python3 {% if pythonPackages %}with ${PACKAGES}{% else %}without pandas or matplotlib{% endif %}{% endif %}.
- {% if network %}HTTP reaches {{ network }}.${pip ? "{% if python %} pip installs pure-Python packages.{% endif %}" : ""}{% else %}There is no network.{% endif %}
`,
    bash:
      "Runs a bash script in a new shell in the working directory; only files last. It is stopped after {{ timeout }}." +
      "{% if tools.job %} For longer work use {{ tools.job }}; what is left running with `&` becomes one.{% endif %}",
    job:
      "Runs a script in the background, for up to {{ jobTimeout }}; the chat is told when it ends." +
      " `read` gives its state and new output, and `wait` does so when it ends or the seconds have passed.",
  };
}
