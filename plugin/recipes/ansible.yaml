# ansible-playbook ansible.yaml -e target=4.19.3 -e context=prod-east
# With --check it only judges. Run it again after any interruption: an upgrade that has begun is only watched.
- name: Upgrade a cluster under guard
  hosts: localhost
  gather_facts: false
  vars:
    plugin: [oc, upgrade-preflight, --context, "{{ context }}", --to, "{{ target }}"]
    watch: "{{ plugin + ['--watch', '--auto-pause'] + (watch_flags | default([])) }}"
    report: "{{ preflight.stdout | from_json }}"
  tasks:
    - name: Judge the target
      ansible.builtin.command:
        argv: "{{ plugin + ['--output', 'json'] }}"
      register: preflight
      check_mode: false
      changed_when: false
      failed_when: preflight.rc not in [0, 2, 3] or not preflight.stdout

    - name: Start the upgrade, unless it has begun
      when: report.targetStage == "planned"
      block:
        - name: Require that it is ready
          ansible.builtin.assert:
            that: preflight.rc == 0 and report.upgradeCommand is not none
            fail_msg: >-
              {{ report.verdict }}.
              {% for check in report.checks if check.status in ['block', 'unknown'] %}
              {{ check.id }}: {{ check.summary }}.
              {% endfor %}

        - name: Try the watch's flags, so that a typo cannot leave the upgrade unguarded
          ansible.builtin.command:
            argv: "{{ watch + ['--timeout', '1ms'] }}"
          environment: { UPGRADE_PREFLIGHT_NOTIFY: "" }
          register: trial
          changed_when: false
          failed_when: trial.rc not in [4, 5]

        - name: Run the report's command
          ansible.builtin.command:
            argv: "{{ report.upgradeCommand }}"
          changed_when: true

    - name: Guard it to the end
      ansible.builtin.command:
        argv: "{{ watch }}"
      changed_when: false
