package versions

warn contains sprintf("version %s is older than 1.14", [input.terraform_version]) if {
	semver.compare(input.terraform_version, "1.14.0") < 0
}

deny contains sprintf("provider %s is not pinned", [name]) if {
	some name, provider in input.configuration.provider_config
	not provider.version_constraint
}
