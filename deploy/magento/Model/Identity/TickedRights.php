<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Identity;

use Magento\Framework\Acl\RootResource;
use Magento\Framework\App\ResourceConnection;

/**
 * What has been ticked for a role, without what it would inherit.
 */
class TickedRights
{
    /** @var array<int, string[]> */
    private array $byRole = [];

    public function __construct(
        private readonly ResourceConnection $resource,
        private readonly RootResource $everything,
    ) {
    }

    public function has(int $roleId, string $resource): bool
    {
        $this->byRole[$roleId] ??= $this->load($roleId);
        return (bool) array_intersect([$resource, $this->everything->getId()], $this->byRole[$roleId]);
    }

    /**
     * @return string[]
     */
    private function load(int $roleId): array
    {
        $db = $this->resource->getConnection();
        return $db->fetchCol(
            $db->select()
                ->from(['role' => $this->resource->getTableName('authorization_role')], [])
                // With a token, an admin's role is a row of their own, whose parent has the rules.
                ->join(
                    ['rule' => $this->resource->getTableName('authorization_rule')],
                    'rule.role_id IN (role.role_id, role.parent_id)',
                    ['resource_id']
                )
                ->where('role.role_id = ?', $roleId)
                ->where('rule.permission = ?', 'allow')
        );
    }
}
