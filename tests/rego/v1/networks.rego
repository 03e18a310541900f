package networks

subnets[r.address] := r.change.after.cidr_block if {
	some r in input.resource_changes
	r.type == "aws_subnet"
}

deny contains sprintf("%s (%s) is outside 10.0.0.0/23", [address, cidr]) if {
	some address, cidr in subnets
	not net.cidr_contains("10.0.0.0/23", cidr)
}

warn contains sprintf("%s lies in %s", [address, vpc.address]) if {
	some vpc in input.resource_changes
	vpc.type == "aws_vpc"
	some address, cidr in subnets
	net.cidr_intersects(cidr, vpc.change.after.cidr_block)
}
