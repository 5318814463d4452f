"""Binary logs of vehicles, each read by its makers' library. Those come with the extra `logs`."""
