// The sections of the system prompt about other machines.

/** For a workspace that is itself on another machine. */
export const remote = `{% if remote %}
## The remote machine

- It is real Linux, so you can install programs as far as your account and its network allow.
{% if capabilities.leased %}
- It is rented and billed by time. It is destroyed when the session ends or its lifetime is over, and is not replaced.
{% if kept %}
- Only these paths are saved before that, and each must exist by then: {{ kept | join(", ") }}. Put your results there as you go.
{% else %}
- No file on it is saved by itself, so put what matters in your answer.
{% endif %}
{% else %}
- It lasts, and others may use it. Change nothing outside the working directory unless you are asked to.
{% endif %}
- If a call says that its outcome is unknown, look at what happened before you run it again.
{% if tools.job %}
- Start installs, builds and training with {{ tools.job }}: a job survives a broken connection.
{% endif %}
{% endif %}
`;

export const cloud = `{% if cloud %}
## Cloud machines

You can rent real Linux machines ({{ cloud }}). They cost money, so use one only for what the workspace cannot do, such as compiling, running native programs or using a GPU.

- Prefer {{ tools.cloud_run }}, which rents, runs one script, brings the outputs back and releases.
- A machine from {{ tools.cloud_create }} is billed until you call {{ tools.cloud_release }}. Do so before you finish.
- A machine sees only the files that you send, and only what you name as an output or pull comes back.
{% endif %}
`;
