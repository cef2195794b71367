import * as z from "zod";
import { struct, text } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const schema = z.object({
  metadata: metadata(),
  type: text,
  reason: text,
  message: text,
  lastTimestamp: text,
  involvedObject: struct({ kind: text, namespace: text, name: text, uid: text }),
});

/** Only events say why a pod is stuck in ContainerCreating. */
export const guardEvents = defineResource("v1", "Event", {
  namespaced: true,
  namespaces: [
    "openshift-etcd",
    "openshift-kube-apiserver",
    "openshift-kube-controller-manager",
    "openshift-kube-scheduler",
  ],
  fieldSelector: "type=Warning",
  schema,
});
