<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Identity;

class Standing
{
    /** @param string[] $resources */
    public function __construct(
        private readonly string $account,
        private readonly string $name,
        private readonly string $createdAt,
        private readonly string $stamp,
        private readonly ?string $barred,
        private readonly int $roleId,
        private readonly string $roleName,
        private readonly array $resources,
    ) {
    }

    /** @return string */
    public function getAccount(): string
    {
        return $this->account;
    }

    /** @return string */
    public function getName(): string
    {
        return $this->name;
    }

    /**
     * It tells two holders of one id apart: a database may give out the id of a deleted row again.
     *
     * @return string
     */
    public function getCreatedAt(): string
    {
        return $this->createdAt;
    }

    /**
     * It changes whenever the account's connections are to end, and reveals nothing.
     *
     * @return string
     */
    public function getStamp(): string
    {
        return $this->stamp;
    }

    /**
     * Why the account may not use Storehand, if so.
     *
     * @return string|null
     */
    public function getBarred(): ?string
    {
        return $this->barred;
    }

    /** @return int */
    public function getRoleId(): int
    {
        return $this->roleId;
    }

    /** @return string */
    public function getRoleName(): string
    {
        return $this->roleName;
    }

    /** @return string[] */
    public function getResources(): array
    {
        return $this->resources;
    }
}
