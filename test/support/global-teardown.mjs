export default () => globalThis.stopSharedMysql();
