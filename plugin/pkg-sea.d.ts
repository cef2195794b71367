// pkg's command line cannot ask for the local Node, and its module for that has no types.
declare module "@yao-pkg/pkg/lib-es5/sea.js" {
  interface SeaOptions {
    useLocalNode: boolean;
    signature: boolean;
    seaConfig: Record<string, boolean | string | string[] | Record<string, string>>;
    targets: { nodeRange: string; platform: string; arch: string; output: string }[];
  }
  const commonJs: { default(entryPoint: string, options: SeaOptions): Promise<void> };
  export default commonJs;
}
