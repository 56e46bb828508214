<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Identity;

use Magento\Authorization\Model\UserContextInterface;
use Magento\Framework\App\Config\ScopeConfigInterface;
use Magento\Framework\App\ResourceConnection;
use Magento\Framework\DB\Select;
use Magento\Integration\Model\Integration;

/**
 * Decides whether an admin or an integration may use Storehand, and in which role.
 */
class Accounts
{
    private const GONE = 'the account does not exist';

    public function __construct(
        private readonly ResourceConnection $resource,
        private readonly ScopeConfigInterface $config,
        private readonly AdminRecords $admins,
        private readonly Endings $endings,
        private readonly TickedRights $ticked,
        private readonly Keys $keys,
    ) {
    }

    public function get(string $id): Account
    {
        if (!preg_match('/^(admin|integration)-([1-9][0-9]{0,9})$/D', $id, $parts)) {
            return new Account($id, self::GONE);
        }
        return $parts[1] === 'admin' ? $this->admin((int) $parts[2]) : $this->integration((int) $parts[2]);
    }

    public function admin(int $userId): Account
    {
        $id = "admin-$userId";
        $user = $this->admins->find($userId);
        if ($user === null) {
            return new Account($id, self::GONE);
        }
        $membership = $this->roleOf(UserContextInterface::USER_TYPE_ADMIN, $userId, 'parent_id');
        $role = $this->row($this->from('authorization_role')->where('role_id = ?', $membership));
        // Only Adobe Commerce has this column. Reports and searches would show every website.
        $limited = ($role['gws_is_all'] ?? true) ? null : 'the role is limited to some websites';
        $roleId = (int) ($role['role_id'] ?? 0);
        return new Account(
            id: $id,
            barred: $user['barred'] ?? $limited ?? $this->whyNotAdmitted($roleId),
            name: (string) $user['username'],
            createdAt: $user['created'],
            stamp: $this->stamp($id, $user['created'], $user['password'], (string) $this->endings->lastFor($userId)),
            roleId: $roleId,
            roleName: (string) ($role['role_name'] ?? ''),
        );
    }

    public function integration(int $integrationId): Account
    {
        $id = "integration-$integrationId";
        $integration = $this->row($this->from('integration')->where('integration_id = ?', $integrationId));
        if (!$integration) {
            return new Account($id, self::GONE);
        }
        $token = $this->row(
            $this->from('oauth_token')
                ->where('consumer_id = ?', (int) $integration['consumer_id'])
                ->where("type = 'access' AND NOT revoked")
        );
        $roleId = $this->roleOf(UserContextInterface::USER_TYPE_INTEGRATION, $integrationId, 'role_id');
        return new Account(
            id: $id,
            barred: match (true) {
                !$token || (int) $integration['status'] !== Integration::STATUS_ACTIVE => 'the account is inactive',
                !$this->config->isSetFlag('oauth/consumer/enable_integration_as_bearer')
                    => "the store refuses integrations' tokens as Bearer",
                default => $this->whyNotAdmitted($roleId),
            },
            name: $integration['name'],
            createdAt: $integration['created_at'],
            stamp: $this->stamp($id, $integration['created_at'], $token['token'] ?? ''),
            roleId: $roleId,
            roleName: $integration['name'],
        );
    }

    private function whyNotAdmitted(int $roleId): ?string
    {
        return $this->ticked->has($roleId, Rights::STOREHAND) ? null : 'the role lacks ' . Rights::STOREHAND;
    }

    private function roleOf(int $userType, int $userId, string $column): int
    {
        $select = $this->from('authorization_role')
            ->where('user_type = ?', (string) $userType)
            ->where('user_id = ?', $userId);
        return (int) ($this->row($select)[$column] ?? 0);
    }

    /**
     * Keyed, so that it is no help in guessing what went into it.
     */
    private function stamp(string ...$facts): string
    {
        return substr(hash_hmac('sha256', implode("\n", $facts), $this->keys->derive('stamps')), 0, 16);
    }

    private function from(string $table): Select
    {
        return $this->resource->getConnection()->select()->from($this->resource->getTableName($table));
    }

    /**
     * @return array<string, ?string> Empty if there is none.
     */
    private function row(Select $select): array
    {
        return $this->resource->getConnection()->fetchRow($select) ?: [];
    }
}
