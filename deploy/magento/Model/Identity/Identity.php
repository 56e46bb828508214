<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Identity;

use Magento\Authorization\Model\UserContextInterface;
use Magento\Framework\Acl\Builder;
use Magento\Framework\Acl\RootResource;
use Magento\Framework\Authorization\PolicyInterface;
use Magento\Framework\Exception\AuthorizationException;
use Magento\Framework\Exception\NoSuchEntityException;
use Magento\Integration\Api\Exception\UserTokenException;
use Magento\Integration\Api\UserTokenReaderInterface;
use Magento\Integration\Api\UserTokenValidatorInterface;
use Storehand\Companion\Api\Data\Identity\Standing;
use Storehand\Companion\Api\Data\Identity\TokenHolder;
use Storehand\Companion\Api\IdentityInterface;

class Identity implements IdentityInterface
{
    public function __construct(
        private readonly Accounts $accounts,
        private readonly Endings $endings,
        private readonly SignIns $signIns,
        private readonly Builder $acl,
        private readonly PolicyInterface $policy,
        private readonly RootResource $everything,
        private readonly UserTokenReaderInterface $tokenReader,
        private readonly UserTokenValidatorInterface $tokenValidator,
    ) {
    }

    public function getStanding(string $account): Standing
    {
        return $this->standingOf($this->accounts->get($account));
    }

    public function getSignInKey(): string
    {
        return $this->signIns->publicKey();
    }

    public function redeemSignIn(string $account, string $assertionId): Standing
    {
        $admin = $this->accounts->get($account);
        if (!$this->signIns->redeem($admin, $assertionId)) {
            throw new NoSuchEntityException(__('This store holds no such sign-in.'));
        }
        return $this->standingOf($admin);
    }

    public function getTokenHolder(string $token): TokenHolder
    {
        $invalid = new NoSuchEntityException(__("That is no admin's or integration's valid token."));
        try {
            $read = $this->tokenReader->read($token);
            $this->tokenValidator->validate($read);
        } catch (UserTokenException | AuthorizationException) {
            throw $invalid;
        }
        $type = $read->getUserContext()->getUserType();
        $userId = (int) $read->getUserContext()->getUserId();
        if ($type === UserContextInterface::USER_TYPE_INTEGRATION) {
            return new TokenHolder($this->standingOf($this->accounts->integration($userId)), null);
        }
        // Magento itself lets a token outlive a change of password.
        $predatesEnding = $read->getData()->getIssued()->getTimestamp() < (float) $this->endings->lastFor($userId);
        if ($type !== UserContextInterface::USER_TYPE_ADMIN || $predatesEnding) {
            throw $invalid;
        }
        $secondsLeft = $read->getData()->getExpires()->getTimestamp() - time();
        return new TokenHolder($this->standingOf($this->accounts->admin($userId)), $secondsLeft);
    }

    private function standingOf(Account $account): Standing
    {
        return new Standing(
            $account->id,
            $account->name,
            $account->createdAt,
            $account->stamp,
            $account->barred,
            $account->roleId,
            $account->roleName,
            $account->barred === null ? $this->resourcesOf((string) $account->roleId) : [],
        );
    }

    /**
     * @return string[]
     */
    private function resourcesOf(string $roleId): array
    {
        $holds = fn (string $resource) => $this->policy->isAllowed($roleId, $resource);
        if ($holds($this->everything->getId())) {
            return [$this->everything->getId()];
        }
        return array_values(array_filter($this->acl->getAcl()->getResources(), $holds));
    }
}
