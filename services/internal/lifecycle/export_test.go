package lifecycle

import "github.com/skillbus/skillbus/pkg/api"

// Delivery is the api.Delivery that package app encodes piece by piece.
func (s *State) Delivery(by Principal, project string) (api.Delivery, error) {
	items, withdrawn, err := s.DeliveryItems(by, project, nil)
	if err != nil {
		return api.Delivery{}, err
	}
	delivery := api.Delivery{ETag: s.DeliveryTag(by), Active: []api.Delivered{}, Grants: []api.Grant{}, Withdrawn: withdrawn}
	for _, item := range items {
		delivered, grant := s.DescribeItem(by, item)
		delivery.Active, delivery.Grants = append(delivery.Active, delivered), append(delivery.Grants, grant)
	}
	return delivery, nil
}

// Revision counts a skill's events, or is 0 if by may not see it.
func (s *State) Revision(by Principal, name string) int {
	if sk := s.skills[name]; sk == nil || sk.newestFor(by) == nil {
		return 0
	}
	return s.revision(name)
}
