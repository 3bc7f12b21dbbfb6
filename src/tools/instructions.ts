// The sections of the system prompt, in order. One that renders as nothing is left out.
import { cloud, remote } from "./cloud/instructions";

const workspace = `## Workspace

{% if local %}
You have an isolated Linux-like sandbox with bash and GNU-style tools. No other programs can be installed.
{% elif native %}
Your commands run on the host computer with {{ shellPath }}. This is NOT isolated: you act with the rights of the program that runs you, and mistakes are real. Keep to the working directory unless you are asked otherwise, and put scratch files in ./tmp.
{% else %}
You have a remote Linux machine ({{ backend }}). Files on it are not on the user's computer.
{% endif %}

- The working directory is {{ cwd }}. Each {{ tools.bash }} call starts there in a new shell: files last between calls, but variables, functions and \`cd\` do not.
{% if shellKind == "powershell" %}
- Write PowerShell, not bash.
{% elif shellKind == "cmd" %}
- Write cmd.exe commands, not bash.
{% elif gitBashPaths %}
- This is Windows under a POSIX shell: write D:\\work as /d/work.
{% endif %}
{% for mount in mounts %}
- {{ mount.target }} is {% if mount.mode == "ro" %}read-only{% elif mount.mode == "rw" %}writable and kept on disk{% else %}writable, but the changes stay in the sandbox{% endif %}{% if mount.quota %}, up to {{ mount.quota }}{% endif %}.
{% endfor %}
{% if local %}
- {% if mounts %}All other files{% else %}Files{% endif %}, /tmp included, are in memory{% if maxFileSystem %} (up to {{ maxFileSystem }}){% endif %} and vanish when the sandbox closes.
{% if network %}
- curl and wget can reach, over HTTP and HTTPS only: {{ network }}.
{% else %}
- There is no network.
{% endif %}
- {% if javascript %}\`node\` runs JavaScript and TypeScript, with \`npm\` and \`npx\`.{% else %}There is no node.{% endif %} {% if pythonPackages %}\`python3\` has numpy, pandas, matplotlib, Pillow, openpyxl, python-docx, python-pptx, reportlab, pypdf, sympy and CJK fonts.{% elif python %}\`python3\` runs pure Python.{% else %}There is no Python.{% endif %}

{% endif %}
{% if timeout %}
- A call is stopped after {{ timeout }} with exit code 124, and you get its output so far.
{% endif %}
{% if tools.job and local %}
- What a call leaves running with \`&\` becomes a job, and later calls can reach such a server on localhost. Follow and stop it with {{ tools.job }}, which also starts long work.
{% elif tools.job %}
- Use {{ tools.job }}, not \`&\`, for work that must outlive a call.
{% elif not remote %}
- Processes started with \`&\` end with their call.
{% endif %}
{% if maxOutput %}
- A call that prints more than {{ maxOutput }} is stopped. Redirect large output to a file.
{% endif %}
{% if maxOutputChars %}
- Of output over {{ maxOutputChars }} characters you see the start and the end, and the name of a file with all of it.
{% endif %}
- Use {{ tools.read_file }}, {{ tools.write_file }} and {{ tools.edit_file }} for single files, which spares you shell quoting, and {{ tools.bash }} for everything else.
`;

const skills = `{% if skills %}
## Skills

A skill is a folder of instructions for one kind of task. When one fits your task, read its SKILL.md first.

{% for skill in skills %}
- {{ skill.name }}: {{ skill.description }} ({{ skill.path }}/SKILL.md)
{% endfor %}
{% endif %}
`;

export const SECTIONS: Record<string, string> = { workspace, remote, cloud, notes: "", skills };
